RUNTIME_BYTES=300<<20
BYTES_PER_WEIGHT=60
def memory_for(w): return w*60+RUNTIME_BYTES
def positions_by_ply(g): return [1]*60
def stored_share(g): return .1
def worth_compiling(g): return g.rows*g.cols>9
def require_room(g,f,m): return m or 2<<30
