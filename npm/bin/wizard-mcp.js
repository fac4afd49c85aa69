#!/usr/bin/env node
require('../launch.js')(['mcp', 'serve', ...process.argv.slice(2)]);
