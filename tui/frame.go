package tui

import (
	"tiller/tui/internal/bars"
	"tiller/tui/internal/layout"
)

const (
	// narrow is the width of a phone, under which a console resizes no agent.
	narrow = 80
	// tall is the height from which a row is kept for the tabs, so that a second project resizes nothing.
	tall = 44
)

// frame is the window's division among the tabs, the sidebar and the grid.
type frame struct {
	width, height int
	showSidebar   bool
	showTabs      bool
	sidebar       bars.Sidebar
	tabs          bars.Tabs
}

// fit takes the window's size. Tabs that have come stay until that changes, when agents are resized in any case.
func (f *frame) fit(width, height, projects int) {
	stays := f.showTabs && width == f.width && height == f.height
	f.width, f.height, f.showTabs = width, height, stays || projects > 1 || height >= tall
}

// area is the grid's. All but the bars is drawn over it, so that nothing but the layout resizes an agent.
func (f *frame) area(walled bool) (area layout.Rect) {
	if f.showSidebar && !walled {
		area.X = bars.SidebarWidth(f.width)
	}
	if f.showTabs {
		area.Y = 1
	}
	area.W, area.H = f.width-area.X, f.height-1-area.Y
	return area
}
