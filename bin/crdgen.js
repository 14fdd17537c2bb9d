#!/usr/bin/env node
import module from 'node:module';

// Node 22.8 and later keep compiled code between runs, for what is loaded after this call.
module.enableCompileCache?.();
const { main } = await import('../dist/command-line/main.js');

process.exitCode = await main(process.argv.slice(2));
