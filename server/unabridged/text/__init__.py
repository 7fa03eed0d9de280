"""What is done to text: screen form, secret masking, anchors, words and token counts."""
