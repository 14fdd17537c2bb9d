/** What the server accepts and then gets wrong. In our own sources each has this severity. */
export const TRAPS = {
  'dropped-field': 'error',
  'column-path': 'error',
  'column-type': 'error',
  'scale-path': 'error',
  'name-clash': 'error',
  'impossible-bounds': 'error',
  'enum-type': 'error',
  'undeclared-required': 'error',
  'limit-outside-format': 'error',
  'frozen-by-null': 'warning',
  'too-large-for-apply': 'warning',
  'optional-spec': 'warning',
  'required-in-status': 'warning',
  'top-level-items': 'warning',
  'unreachable-default': 'warning',
  'removable-immutable': 'warning',
  'duplicate-rule': 'warning',
  'wildcard-column': 'warning',
  'lost-on-update': 'warning',
  'type-differs': 'warning',
} as const;

export type TrapCode = keyof typeof TRAPS;

/** What `@allow` takes, besides the codes of lowering's rewrites. */
export const ALLOW_CODES: readonly string[] = [...Object.keys(TRAPS), 'required-status'];
