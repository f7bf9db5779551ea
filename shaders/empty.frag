// For a pass that writes depth alone, from a vertex shader of any kind.
void main() {}
