// What any command line on yargs pays to print its version.
import yargs from 'yargs';

await yargs(process.argv.slice(2)).version('1.0.0').parseAsync();
