# Starts the app's dev server. To use an app that is running, pass --app-url.
version: 1
title: Visits are recorded
description: Opens the app in a real browser and waits for the SDK to send a recording.
scenarios: [first-visit]
devices: [desktop, mobile]
