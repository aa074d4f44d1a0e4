// One page, two roles. What follows `#` chooses: an invitation, the facilitator's token, or `/` and a panel's id.

import { facilitate } from "./facilitator.js";
import { generateKey } from "./format.js";
import { $, action, complain, show } from "./page.js";
import { participate } from "./participant.js";

async function requireSigning() {
  const instead = "You can also take part from a terminal, with “unswayed join” and your link.";
  if (!isSecureContext) {
    throw new Error(`This address is plain HTTP, over which browsers do not sign. Ask for an https link. ${instead}`);
  }
  await generateKey().catch(() => {
    throw new Error(`This browser cannot make Ed25519 signatures. Update it, or use another. ${instead}`);
  });
}

async function start() {
  await requireSigning();
  const fragment = location.hash.slice(1);
  if (fragment.startsWith("join.")) return participate(fragment);
  const carried = fragment.startsWith("/") ? "" : fragment;
  if (carried) history.replaceState(null, "", "#/"); // off the screen, which a facilitator may well share
  const signIn = (token) => facilitate(token.replace(/[^!-~]/g, ""));
  $("sign-in").onsubmit = action(({ token }) => signIn(token.value));
  const token = carried || sessionStorage.getItem("token");
  try {
    if (token) return await signIn(token);
  } catch (error) {
    complain(error);
  }
  show({ "sign-in": true });
}

addEventListener("hashchange", () => location.reload());
start().catch(complain);
