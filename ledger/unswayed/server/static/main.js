// One page, two roles. The link chooses the screen, and the loop keeps it true.

import { action, complain, reportRound, reportSlowness } from "./banners.js";
import { Client, Refused } from "./client.js";
import { Facilitator } from "./facilitator.js";
import { readLink } from "./links.js";
import { List } from "./list.js";
import { catchUp, run } from "./loop.js";
import { Opening } from "./opening.js";
import { $, show, write } from "./page.js";
import { Participant } from "./participant.js";
import { generateKey } from "./signing.js";

const UNKNOWN_TOKEN = 401;
const FACILITATES = "facilitates"; // whether this browser was ever given a token

/** The list of panels, and the form that opens one. `from` is a panel to start again from, which needs no list. */
class Home {
  seconds = 5;

  constructor(client, from) {
    this.opening = new Opening(client, from);
    this.list = from ? null : new List(client);
  }

  async sync() {
    await this.opening.sync();
    if (!this.list?.isSettled) await this.list?.sync();
  }

  async draw() {
    this.list?.draw();
    await this.opening.draw();
  }
}

/** A facilitator's screen, behind the form that asks for the token while none is known to work. */
class SignedIn {
  constructor(client, makeScreen) {
    Object.assign(this, { client, makeScreen });
    $("sign-in").onsubmit = action(() => {
      this.use($("sign-in").elements.token.value.replace(/[^!-~]/g, ""));
      return catchUp();
    });
  }

  use(token) {
    this.client.token = token;
    sessionStorage.setItem("token", token);
    if (token) localStorage.setItem(FACILITATES, "yes");
  }

  get seconds() {
    return this.screen?.seconds ?? 1;
  }

  async sync() {
    if (!this.client.token) return;
    try {
      if (!this.client.history) await this.client.loadKeys();
      this.screen ??= this.makeScreen();
      await this.screen.sync();
    } catch (error) {
      if (!(error instanceof Refused && error.status === UNKNOWN_TOKEN)) throw error;
      this.use("");
      const advice = "It may have been replaced: “unswayed serve --show-token” prints the current one.";
      complain(new Error(`This server does not know that token. ${advice}`));
    }
  }

  async draw() {
    const { token } = this.client;
    write("who", token ? "Facilitator" : "");
    const isReturning = location.hash.startsWith("#/") || localStorage.getItem(FACILITATES);
    show({ "sign-in": !token, "signed-in": token, "if-invited": !isReturning, returning: isReturning });
    if (token) await this.screen?.draw();
    else show({ loading: false });
  }
}

async function requireSigning() {
  const instead = "You can also take part from a terminal, with “unswayed join” and your link.";
  if (!isSecureContext) {
    throw new Error(`This address is plain HTTP, over which browsers do not sign. Ask for an https link. ${instead}`);
  }
  await generateKey().catch(() => {
    throw new Error(`This browser cannot make Ed25519 signatures. Update it, or use another. ${instead}`);
  });
}

function chooseScreen() {
  const { invitation, claim, token, id = "", again } = readLink(location.href);
  if (invitation) return new Participant(new Client(invitation, reportSlowness), claim);
  if (token) history.replaceState(null, "", "#/"); // off the screen, which a facilitator may well share
  const client = new Client("", reportSlowness);
  const screen = new SignedIn(client, () => (id && !again ? new Facilitator(client, id) : new Home(client, id)));
  screen.use(token ?? sessionStorage.getItem("token") ?? "");
  return screen;
}

addEventListener("hashchange", () => location.reload());
try {
  await requireSigning();
  run(chooseScreen());
} catch (error) {
  reportRound(error);
}
