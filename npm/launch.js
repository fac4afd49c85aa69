'use strict';

const { spawn } = require('node:child_process');
const { constants } = require('node:os');
const { name } = require('./package.json');

/**
 * Runs this platform's binary, passing on stdio, signals and the exit status.
 * @param {string[]} args
 */
module.exports = function launch(args) {
  const platformPackage = `${name}-${process.platform}-${process.arch}`;
  let binary;
  try {
    binary = require.resolve(`${platformPackage}/wizard${process.platform === 'win32' ? '.exe' : ''}`);
  } catch {
    console.error(`wizard: ${platformPackage} is not installed; install again with optional dependencies on. There are builds for Linux, macOS and Windows on x64 and arm64.`);
    process.exit(2);
  }
  const child = spawn(binary, args, { stdio: 'inherit' });
  for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) {
    // On Windows the console tells the child itself, and kill() would give it no time to clean up.
    process.on(signal, () => process.platform === 'win32' || child.kill(signal));
  }
  child.on('error', (error) => {
    console.error(`wizard: ${error.message}`);
    process.exit(2);
  });
  child.on('exit', (status, signal) => process.exit(signal ? 128 + constants.signals[signal] : status));
};
