/**
 * A box that a robot carries to a shelf.
 * @crd boxes.example.com/v1 @storage
 * @conversion webhook
 */
export interface Box {
  spec: {
    /**
     * The shelf on which the box belongs.
     * @minLength 1 @example "a1" @printColumn @selectable
     */
    shelf: string;
  };
  status?: {
    /** @printColumn */
    state?: BoxState;
    /**
     * The shelf on which the box last settled.
     * @printColumn Current
     */
    shelf?: string;
  };
}

/** How far the move to the wanted shelf has come. */
export type BoxState = 'Moving' | 'Retrying' | 'Settled';
