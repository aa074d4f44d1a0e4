// What follows `#` chooses the screen: an invitation, the facilitator's token, or a path of the facilitator's.

import { unb64 } from "./modules/bytes.js";

// What follows an invitation may be a sentence's full stop.
const INVITATION = /^join\.(?<id>[\w-]+)\.(?<seat>\d+)\.(?<ledger>[\w-]{43})\.[\w-]{43}/;
const THIS_MACHINE = /^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;
const CUT_SHORT = "This link is cut short or altered. Copy the whole of it again, or ask the facilitator for it.";
const PATH = /^\/(?<id>[^/]*)(?<again>\/again)?$/;

export const panelLink = (id) => `#/${encodeURIComponent(id)}`;
export const againLink = (id) => `${panelLink(id)}/again`;
export const invitationLink = (invitation) => `${location.origin}${location.pathname}#${invitation}`;
export const linksWorkOnlyHere = THIS_MACHINE.test(location.hostname);

function fromUrlSafe(text) {
  const unpadded = text.replaceAll("-", "+").replaceAll("_", "/");
  return unpadded.padEnd(Math.ceil(text.length / 4) * 4, "=");
}

/** The seat that an invitation claims to be for. Only the server can tell whether it is real. */
function claimOf({ ledger, id, seat }) {
  try {
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    return { ledger: fromUrlSafe(ledger), id: decoder.decode(unb64(fromUrlSafe(id))), seat: Number(seat) };
  } catch {
    throw new Error(CUT_SHORT);
  }
}

/** `{invitation, claim}`, `{token}`, or `{id, again}`, where no id is the list. Throws if an invitation is cut. */
export function readLink(href) {
  const fragment = new URL(href).hash.slice(1);
  const invited = INVITATION.exec(fragment);
  if (invited) return { invitation: invited[0], claim: claimOf(invited.groups) };
  if (href.includes("#") && "join.".startsWith(fragment.slice(0, 5))) throw new Error(CUT_SHORT);
  const path = PATH.exec(fragment || "/")?.groups;
  return path ? { id: decodeURIComponent(path.id), again: Boolean(path.again) } : { token: fragment };
}
