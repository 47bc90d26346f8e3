"""Find the discs on the rectified board, measure them, judge the hole, and sort them into sides."""
