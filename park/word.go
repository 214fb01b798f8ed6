package park

// A word is the top of a stack of parkers, a count of searchers and a version:
//
//	| version: 28 | searchers: 12 | top: 24 |
//
// Every push and pop raises the version, so that a pop which read its successor long
// ago fails, unless it slept through an exact multiple of 2^28 of them.
type word uint64

const (
	topBits      = 24
	searcherBits = 12

	topMask      word = 1<<topBits - 1
	oneSearcher  word = 1 << topBits
	searcherMask word = (1<<searcherBits - 1) << topBits
	oneVersion   word = 1 << (topBits + searcherBits)
)

// MaxParkers is the most parkers that a lot holds at once.
const MaxParkers = int(topMask)

// A link is a parker's ID plus one. Zero is the end of a stack.
type link = uint32

func (w word) top() link { return link(w & topMask) }

func (w word) searching() bool { return w&searcherMask != 0 }

func (w word) searchers() int { return int(w & searcherMask >> topBits) }

func (w word) withTop(l link) word { return w&^topMask + word(l) + oneVersion }
