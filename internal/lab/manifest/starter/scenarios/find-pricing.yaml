# For a model persona. It is told the goal, and never the success rules.
version: 1
title: Find the price
goal: Find out what this product would cost you.
startPath: /
success:
  - urlIncludes: pricing
