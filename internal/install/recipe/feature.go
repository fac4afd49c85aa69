package recipe

import "slices"

// feature is one part of an install. Each is declared in a file of its own, and every function is optional.
// A function that changes code calls refreshTrace, so that later features see the change.
type feature struct {
	// configure runs before any feature is added. It adjusts the settings that other features read.
	configure func(*planner) error
	// detect reports whether the app has the feature. Without it, add always
	// runs, and must change nothing when there is nothing to do.
	detect func(*planner) bool
	add    func(*planner) error // runs if the feature is absent
	update func(*planner) error // runs if it is present
	remove func(*planner) error // always runs on uninstall; it works from the current files, not from a journal
	// isEssential is set if the SDK sends nothing without the feature. A checkout's setup adds no other.
	isEssential bool
	// isRemovedLate is set if remove depends on which code remains, so it runs after that of the other features.
	isRemovedLate bool
}

// listFeatures returns the features in the order they are added. They are removed in reverse order.
func listFeatures() []feature {
	return []feature{
		dependencyFeature,
		initFeature,
		consentFeature,
		identifyFeature,
		envFeature,
		cspFeature,
		deploymentFeature, // this and the next are after every feature that creates a file
		gitignoreFeature,
	}
}

func (p *planner) addFeatures() error {
	features := slices.DeleteFunc(listFeatures(), func(f feature) bool { return p.IsCheckoutSetup && !f.isEssential })
	if err := p.configureFeatures(features); err != nil {
		return err
	}
	for _, f := range features {
		step := f.add
		if f.detect != nil && f.detect(p) {
			step = f.update
		}
		if err := p.runStep(step); err != nil {
			return err
		}
	}
	return nil
}

func (p *planner) configureFeatures(features []feature) error {
	for _, f := range features {
		if err := p.runStep(f.configure); err != nil {
			return err
		}
	}
	return nil
}

func (p *planner) removeFeatures() error {
	for _, isLate := range []bool{false, true} {
		for _, f := range slices.Backward(listFeatures()) {
			if f.isRemovedLate != isLate {
				continue
			}
			if err := p.runStep(f.remove); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *planner) runStep(step func(*planner) error) error {
	if step == nil {
		return nil
	}
	return step(p)
}
