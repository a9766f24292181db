package capture

import (
	"slices"
	"sync"
	"time"
)

const (
	maxIdle = 8
	// idleTime lets a program that is done with a registry forget it without closing anything.
	idleTime = time.Minute
)

// idleConns keeps the last few connections to holders, as opening one costs more than most requests.
// A holder never closes one while it lives, so a request that fails on one is not worth repeating.
type idleConns struct {
	mu     sync.Mutex
	conns  []idleConn // oldest first
	expiry *time.Timer
}

type idleConn struct {
	id   string
	conn *link
}

// take returns a connection to the terminal, or nil.
func (c *idleConns) take(id string) *link {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, idle := range slices.Backward(c.conns) {
		if idle.id == id {
			c.conns = slices.Delete(c.conns, i, i+1)
			return idle.conn
		}
	}
	return nil
}

func (c *idleConns) put(id string, conn *link) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.conns) == maxIdle {
		c.conns[0].conn.Close()
		c.conns = slices.Delete(c.conns, 0, 1)
	}
	c.conns = append(c.conns, idleConn{id, conn})
	if c.expiry == nil {
		c.expiry = time.AfterFunc(idleTime, c.closeAll)
	}
}

func (c *idleConns) closeAll() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, idle := range c.conns {
		idle.conn.Close()
	}
	c.conns, c.expiry = nil, nil
}
