"""Views from pretrained networks, run by ONNX Runtime."""
