package: dpu-utils
signatures: [local-object]
match:
  - message: 'DoubleBufferedIterator\.__init__\.'
broken_in: "0.2.17"
mended_in: "0.2.21"
