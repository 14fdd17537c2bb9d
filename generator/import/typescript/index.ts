import { readTypeScript } from '../../sources/typescript/index.js';
import type { Format } from '../format.js';
import { printCommon, printTypeScript } from './print.js';

export const format: Format = {
  extension: '.ts',
  namesTaggedItems: true,
  print: printTypeScript,
  printCommon,
  read: (texts) => readTypeScript([...texts.keys()], { texts }),
};
