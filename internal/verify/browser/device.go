package browser

import (
	"context"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// Device is a screen to emulate.
type Device struct {
	Width, Height int64
	IsPhone       bool
}

// NewDesktopDevice returns a laptop's viewport.
func NewDesktopDevice() Device { return Device{Width: 1440, Height: 960} }

// NewMobileDevice returns a phone with a touch screen.
func NewMobileDevice() Device { return Device{Width: 390, Height: 844, IsPhone: true} }

const phoneUserAgent = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36"

func (d Device) emulate(ctx context.Context) error {
	if d.Width == 0 {
		return nil
	}
	if !d.IsPhone {
		return chromedp.Do(ctx, chromedp.EmulateViewport(d.Width, d.Height))
	}
	if _, err := chromedp.Call(ctx, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: phoneUserAgent}); err != nil {
		return err
	}
	return chromedp.Do(ctx, chromedp.EmulateViewport(d.Width, d.Height, chromedp.EmulateScale(2), chromedp.EmulateMobile, chromedp.EmulateTouch))
}
