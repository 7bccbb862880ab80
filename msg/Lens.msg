# A pinhole camera, in pixels. A width of 0 means that there is no image.

uint32 width
uint32 height
float64 fx
float64 fy
float64 cx
float64 cy
