"""What students and graders share in lesson 13: the kinds of fault, the cases, the answers."""
