// Limits on what is read. Each is far above what real APIs need; docs/reference/limits.md lists them.
export const MAX_FILE_BYTES = 256 * 1024 * 1024;
export const MAX_NESTING = 256;
export const MAX_ALIASED_VALUES = 1_000_000;
