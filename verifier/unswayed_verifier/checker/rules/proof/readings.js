// What the proof says of one prompt or notice, as one reader got it.

export class Reading {
  gap; // a sentence, where the record does not hold all that was read
  isMisfit = false; // it is no explained opening, keeps none, or adds something to one
  unread = []; // the messages that nothing explains. A misfit that only lacks some has none
  expected = []; // the messages of the opening that it should have kept
  blamed; // another's opening that fits no template, so that this one cannot rest on one
  isUntimed = false; // it is from a file that does not say when
  shown = []; // the allowed outputs that it holds
  approvedMessages = []; // each `{message, on}`: an opening, a message or a source
  onOpening = false; // an approved opening frames it
  isApproved = false; // it rests on the approval, perhaps only through a moderator's prompt

  constructor(entry, reader, gap) {
    this.entry = entry;
    this.reader = reader;
    this.gap = gap;
  }

  get isExplained() {
    return !this.gap && !this.isMisfit;
  }

  /** Why a misfit is one, in words. */
  whyUnread(view) {
    const { entry, blamed } = this;
    if (blamed)
      return `${blamed.place} does not fit the approval, which explains ${entry.place} only if all first prompts do`;
    let when = view.stream ? "came after the first reply" : "came after a peer had spoken";
    if (this.isUntimed) when = "may have come after a peer had spoken, since the file has no times";
    if (this.unread.length) return `text in ${entry.place} ${when}, and nobody has approved it`;
    return `${entry.place} ${when}, and lacks messages of the first prompt or has them in another order`;
  }
}
