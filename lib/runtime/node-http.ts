/** An import reads every export, and from Node 22 on one of them loads undici: 6 MB that no operator needs. */
export const http = process.getBuiltinModule('node:http');
