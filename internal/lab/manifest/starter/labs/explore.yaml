# A model simulates each persona. It is sent the page's text and screenshots, and each turn costs money.
# Fit scenarios/find-pricing.yaml to your app, choose a model, then remove dryRun.
version: 1
title: Where do users get stuck?
dryRun: true
scenarios: [find-pricing]
personas: [newcomer, regular]
devices: [mobile]
model:
  name: gpt-4.1-mini
  keyEnv: OPENAI_API_KEY # the variable's name, never the key
  maxTurns: 15
