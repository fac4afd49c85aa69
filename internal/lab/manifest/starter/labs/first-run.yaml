# Needs no key, browser or network. It shows the files that a run stores, and proves nothing about your app.
version: 1
title: First run
description: A synthetic dry run of two personas on two devices.
dryRun: true
scenarios: [first-visit]
personas: [newcomer, regular]
devices: [desktop, mobile]
