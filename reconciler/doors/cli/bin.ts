#!/usr/bin/env node
/** The `croft` command. It is a file of its own because Node caches only the code that is loaded after it is told to. */
import module from 'node:module';

/** The bundle of main.ts. The build sets it. */
declare const PROGRAM_FILE: string;

// Node 22.8 added it.
(module as { enableCompileCache?: () => unknown }).enableCompileCache?.();

module.createRequire(import.meta.url)(PROGRAM_FILE);
