#!/usr/bin/env node
require('../launch.js')(process.argv.slice(2));
