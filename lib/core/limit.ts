/** Ends work whose input would grow without bound. Whoever began the work reports it, with its place. */
export class LimitExceeded extends Error {
  constructor(
    message: string,
    /** Replaces the usual advice. */
    readonly hint?: string,
  ) {
    super(message);
  }
}
