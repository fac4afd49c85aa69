package parallel

import "sync"

// Cache stores computed values by key. The zero value is ready to use, and it is safe for concurrent use.
// Unlike sync.Map, it allocates nothing for a lookup.
type Cache[K comparable, V any] struct {
	valuesMu sync.RWMutex
	values   map[K]V
}

// Load returns the value of key, if it has one.
func (c *Cache[K, V]) Load(key K) (V, bool) {
	c.valuesMu.RLock()
	defer c.valuesMu.RUnlock()
	value, ok := c.values[key]
	return value, ok
}

// LoadOrCompute returns the value of key. compute runs without the lock, so it may use the cache.
// Concurrent callers may each run compute, and all receive the first result.
func (c *Cache[K, V]) LoadOrCompute(key K, compute func() V) V {
	if value, ok := c.Load(key); ok {
		return value
	}
	computed := compute()
	c.valuesMu.Lock()
	defer c.valuesMu.Unlock()
	if value, ok := c.values[key]; ok {
		return value
	}
	if c.values == nil {
		c.values = map[K]V{}
	}
	c.values[key] = computed
	return computed
}
