// What any command line on yargs pays to print its version. The peers in bench/ bring an older yargs of their own.
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';

const ours = createRequire(new URL('../../package.json', import.meta.url)).resolve('yargs');
const { default: yargs } = await import(pathToFileURL(ours).href);

await yargs(process.argv.slice(2)).version('1.0.0').parseAsync();
