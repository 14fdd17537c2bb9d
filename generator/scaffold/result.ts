import type { BuildResult } from '../pipeline/builder.js';

/** What `init` or `add` did. Paths are absolute. */
export interface ScaffoldResult {
  created: string[];
  /** Files that were added to. Nothing that they held is changed. */
  updated: string[];
  /** Files that were already there, and were left alone. */
  kept: string[];
  /** What the user should know. */
  notes: string[];
  /** The build that followed. */
  build: BuildResult;
}
