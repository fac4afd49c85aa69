package bundle

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
)

// BlurredSize is the longer side of a blurred screenshot, in pixels. The layout is visible, and text is not.
const BlurredSize = 64

// blurScreenshot averages blocks of pixels. It returns nil if screenshot is not a PNG.
func blurScreenshot(screenshot []byte) []byte {
	original, err := png.Decode(bytes.NewReader(screenshot))
	if err != nil {
		return nil
	}
	size := original.Bounds().Size()
	block := (max(size.X, size.Y) + BlurredSize - 1) / BlurredSize
	blurred := image.NewRGBA(image.Rect(0, 0, size.X/block, size.Y/block))
	for y := range blurred.Rect.Dy() {
		for x := range blurred.Rect.Dx() {
			var red, green, blue int
			for i := range block * block {
				r, g, b, _ := original.At(x*block+i%block, y*block+i/block).RGBA()
				red, green, blue = red+int(r), green+int(g), blue+int(b)
			}
			scale := block * block << 8
			blurred.SetRGBA(x, y, color.RGBA{uint8(red / scale), uint8(green / scale), uint8(blue / scale), 0xff})
		}
	}
	var encoded bytes.Buffer
	if png.Encode(&encoded, blurred) != nil {
		return nil
	}
	return encoded.Bytes()
}
