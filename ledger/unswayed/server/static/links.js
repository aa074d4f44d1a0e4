// What follows `#` chooses the screen: an invitation, the facilitator's token, or a path of the facilitator's.

const INVITATION = /^join\.[\w-]+\.\d+\.(?<ledger>[\w-]{43})\.[\w-]{43}/; // what follows may be a sentence's full stop
const PATH = /^\/(?<id>[^/]*)(?<again>\/again)?$/;

export const panelLink = (id) => `#/${encodeURIComponent(id)}`;
export const againLink = (id) => `${panelLink(id)}/again`;
export const invitationLink = (invitation) => `${location.origin}${location.pathname}#${invitation}`;

/** `{invitation, ledger}`, `{token}`, or `{id, again}`, where no id is the list. Throws if an invitation is cut. */
export function readLink(href) {
  const fragment = new URL(href).hash.slice(1);
  const invited = INVITATION.exec(fragment);
  if (invited) {
    const ledger = `${invited.groups.ledger.replaceAll("-", "+").replaceAll("_", "/")}=`;
    return { invitation: invited[0], ledger };
  }
  if (href.includes("#") && "join.".startsWith(fragment.slice(0, 5))) {
    throw new Error("This link is cut short or altered. Copy the whole of it again, or ask the facilitator for it.");
  }
  const path = PATH.exec(fragment || "/")?.groups;
  return path ? { id: decodeURIComponent(path.id), again: Boolean(path.again) } : { token: fragment };
}
