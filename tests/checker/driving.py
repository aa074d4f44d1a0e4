"""The checker's page, as a function from evidence to a result."""

import base64
import json
from pathlib import Path
from typing import NamedTuple

from browsers import PHONE

_BATCH = 25
_CHOOSE_EACH = """async (inputs) => {
    const [evidence, keys, verdict] = ["evidence", "keys", "verdict"].map((id) => document.getElementById(id));
    const shown = [];
    for (const [data, pasted] of inputs) {
        const chosen = new DataTransfer();
        chosen.items.add(new File([Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0))], "evidence.json"));
        keys.value = pasted;
        evidence.files = chosen.files;
        evidence.dispatchEvent(new Event("change"));
        await new Promise((resolve) => {
            const observer = new MutationObserver(() => verdict.dataset.verdict && resolve(observer.disconnect()));
            observer.observe(verdict, { attributes: true });
        });
        shown.push([verdict.dataset.verdict, verdict.dataset.kind, verdict.dataset.trust, verdict.textContent]);
    }
    keys.value = "";
    return shown;
}"""


class Shown(NamedTuple):
    verdict: str
    kind: str
    trust: str
    text: str


def as_bytes(evidence):
    return evidence if isinstance(evidence, bytes) else json.dumps(evidence).encode()


class Checker:
    def __init__(self, profile, url):
        self._profile, self._url = profile, url
        self.page = profile.open(url, PHONE)

    def each(self, files, keys=None):
        """What the page shows for each file, with the keys at the same place of `keys`."""
        encoded = [base64.b64encode(as_bytes(file)).decode() for file in files]
        inputs = list(zip(encoded, keys or [""] * len(files), strict=True))
        batches = (self.page.run(_CHOOSE_EACH, inputs[at : at + _BATCH]) for at in range(0, len(inputs), _BATCH))
        shown = [Shown(*one) for batch in batches for one in batch]
        assert [one.text for one in shown if "could not finish" in one.text] == []
        return shown

    def one(self, file, keys=""):
        return self.each([file], [keys])[0]

    def choose(self, file):
        """As a person does. Returns the verdict."""
        self.page.upload("#evidence", file)
        self.page.says("#verdict", f"File: {Path(file).name}")
        return self.verdict()

    def verdict(self):
        return self.page.wait("() => document.querySelector('#verdict[data-verdict]')?.dataset.verdict")

    def require_quiet(self):
        assert not self._profile.faults, self._profile.faults
        assert {url for url in self._profile.requests if not url.startswith("data:")} <= {self._url}
