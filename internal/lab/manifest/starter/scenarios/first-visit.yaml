version: 1
title: First visit
persona: newcomer
steps:
  - action: goto
    label: Open the home page
    path: /
    expect:
      sdkEvent: $recording
  - action: scroll
    label: Look further down

  # Add a journey of your own, such as:
  # - action: fill
  #   selector: input[type=password]
  #   valueEnv: LAB_PASSWORD # the lane fails if the SDK sends this value
  # - action: click
  #   selector: button[type=submit]
  #   expect: { urlIncludes: /welcome, sdkEvent: signed_in }
