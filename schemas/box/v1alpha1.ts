import type { BoxState } from './v1.js';

/**
 * A box that a robot carries to a shelf.
 * @crd boxes.example.com/v1alpha1
 * @deprecated boxes.example.com/v1alpha1 Box is deprecated; use v1, which calls a location a shelf
 */
export interface Box {
  spec: {
    /**
     * Where the box belongs.
     * @minLength 1 @example "a1" @printColumn
     */
    location: string;
  };
  status?: {
    /** @printColumn */
    phase?: BoxState;
    /** Where the box last settled. */
    location?: string;
  };
}
