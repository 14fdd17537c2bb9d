/** At most `limit` characters: whole sentences where one fits, else whole words and an ellipsis. */
export function trimDescription(description: string, limit: number): string {
  if (description.length <= limit) return description;
  const characters = [...description];
  if (characters.length <= limit) return description;
  const sentences = /^[^]*[.!?](?=\s)/.exec(characters.slice(0, limit + 1).join(''));
  if (sentences) return sentences[0];
  if (limit <= 1) return '';
  const head = characters.slice(0, limit).join('');
  const words = /^[^]*\S(?=\s)/.exec(head)?.[0] ?? characters.slice(0, limit - 1).join('');
  return `${words}…`;
}
