"""Where the board is: its geometry and presets, the ring search, the homography and the camera.

Board coordinates are millimetres from the centre of the rings, x to the picture's right, y towards its
bottom and z up from the surface. Pixel (0, 0) is the centre of the top-left pixel.
"""
