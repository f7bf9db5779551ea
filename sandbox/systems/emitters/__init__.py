"""What is born and dies: emitters after Reeves (1983), and their particles."""
