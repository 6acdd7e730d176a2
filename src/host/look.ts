/** A question that changes nothing, and that can be put to a host before the state that will ask it has its turn. */
export type Look =
  { readonly path: string; readonly willRead?: boolean } | { readonly user: string } | { readonly group: string };

/** Give the looks in the order in which they will be asked for. */
export type AskAhead = (looks: readonly Look[]) => void;
