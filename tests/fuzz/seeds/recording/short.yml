- node: /dev/input/event5
  evdev:
    name: "Example"
  events:
  - evdev:
    - [0, 125, 2, 0, -13] # REL_X
    - [0, 125, 0, 0, 0]
