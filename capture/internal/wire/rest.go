package wire

// RestFile holds the probed Status of a terminal in which nothing goes on. It is true
// only while it is locked: the holder lets go before it shows anybody a change, and so does its death.
const RestFile = "rest.json"
