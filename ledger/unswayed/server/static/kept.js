// What a participant typed or committed in this browser. It needs no server, so it shows even if the link is refused.

import { action } from "./banners.js";
import { toBytes } from "./client.js";
import { Draft } from "./draft.js";
import { answerCard, drawUnsent } from "./drawing.js";
import { decodeContent } from "./modules/content.js";
import { SeatOutbox } from "./outbox.js";
import { $, copy, fill, show } from "./page.js";

const FIELDS = { text: "Your answer", stance: "Your stance", confidence: "Your confidence" };

export class Kept {
  /** The seat is as the link names it. */
  constructor(client, { ledger, id, seat }) {
    this.outbox = new SeatOutbox(client, ledger, id, seat);
    this.draft = new Draft($("answer"), ledger, id, seat);
    $("copy-mine").onclick = action(() => copy(this.committed.text, $("copy-mine")));
  }

  /** `held` is the signed answer, for as long as nobody else can read it. Returns whether anything is shown. */
  draw(held) {
    this.committed = held && decodeContent(toBytes(held.openings));
    fill("mine-card", held ? [answerCard(this.committed)] : []);
    show({ mine: held });
    drawUnsent([this.draft], FIELDS);
    return Boolean(held) || !$("unsent").hidden;
  }
}
