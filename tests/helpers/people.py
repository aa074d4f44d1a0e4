"""People at the server's pages, each with a browser profile and a network of their own."""

from browsers import DESK, PHONE, BrowserError, browser, eventually
from relay import Relay


class Person:
    """A page of browsers.py, with what people do on the server's pages."""

    def __init__(self, page, profile, net, link):
        self.page, self.profile, self.net, self.link = page, profile, net, link

    def __getattr__(self, name):
        return getattr(self.page, name)

    def another_tab(self):
        return Person(self.profile.open(self.link, PHONE), self.profile, self.net, self.link)

    def tap(self, *labels):
        """Buttons, by their whole text or their label."""
        find = """(label) => {
            const scope = document.querySelector("dialog[open]") ?? document;
            const found = [...scope.querySelectorAll("button")].find((button) =>
                button.checkVisibility() && !button.ariaDisabled && (button.ariaLabel ?? button.textContent) === label);
            document.querySelector("[data-tap]")?.removeAttribute("data-tap");
            return found?.toggleAttribute("data-tap");
        }"""
        for label in labels:
            self.wait(find, label)
            self.click("[data-tap]")

    def type(self, form, **values):
        for name, value in values.items():
            self.fill(f"#{form} [name={name}]", value)

    def value(self, selector):
        return self.wait("(selector) => document.querySelector(selector)?.value", selector)

    def shows(self, selector):
        self.wait("(selector) => document.querySelector(selector)?.checkVisibility()", selector)

    def hides(self, selector):
        self.wait("(selector) => !document.querySelector(selector)?.checkVisibility()", selector)

    def arrives(self, selector, text):
        """As `says`, across a load that the page itself begins."""

        def look():
            try:
                return text in self.text(selector)
            except BrowserError:
                return False

        eventually(look, lambda: f"{selector} never says {text!r}:\n{self.text()}")

    def commit(self, text, stance="yes", confidence="50"):
        self.type("answer", text=text, stance=stance, confidence=confidence)
        self.tap("Commit my answer", "Commit")

    def link_for(self, name):
        return self.value(f'[aria-label="Link for {name}"]')


class People:
    def __init__(self, engine, stack, server):
        self._browser, self._stack, self._server = browser(engine), stack, server
        self.everyone = []

    def network(self, tls=False):
        return Relay(self._stack, self._server.url, self._server.home if tls else None)

    def at(self, link, size=PHONE, *, net=None, script=None):
        """Someone new follows a link: one that is relative to their network, or what follows `#` in a whole one."""
        net = net or self.network()
        link = net.url + (f"#{link.partition('#')[2]}" if link.startswith("http") else link)
        profile = self._stack.enter_context(self._browser.profile())
        self.everyone.append(Person(profile.open(link, size, script), profile, net, link))
        return self.everyone[-1]

    def facilitator(self, panel=None, **options):
        """At a panel, or at the list."""
        token = self._server.token
        remember = f"() => {{ if (location.hostname) sessionStorage.token ??= '{token}' }}"
        return self.at(f"#/{panel.id if panel else ''}", options.pop("size", DESK), script=remember, **options)
