"""A small file in the format of each of the profilers that have their own."""

V8_PROFILE = b"""{"head":{"callFrame":{"functionName":"(root)","url":"","lineNumber":-1},"selfSize":0,
"children":[
{"callFrame":{"functionName":"","url":"file:///srv/app.js","lineNumber":0},"selfSize":16,"children":[
{"callFrame":{"functionName":"load","url":"file:///srv/app.js","lineNumber":11},"selfSize":4096,"children":[]},
{"callFrame":{"functionName":"(PARSER)","url":"","lineNumber":-1},"selfSize":128,"children":[]}]}]},
"samples":[{"size":4096,"nodeId":3,"ordinal":1}]}"""

JEMALLOC = b"""heap_v2/4096
  t*: 3: 69632 [5: 200704]
  t0: 3: 69632 [5: 200704] worker
@ 0x7f0000001010 0x401020 0x401030
  t*: 1: 65536 [3: 196608]
  t0: 1: 65536 [3: 196608]
@ 0x7f0000001010 0x401040 0x401030
  t*: 2: 4096 [2: 4096]
  t0: 2: 4096 [2: 4096]

MAPPED_LIBRARIES:
00401000-00402000 r-xp 00001000 fe:00 12     /nowhere/app
7f0000001000-7f0000002000 r-xp 00001000 fe:00 13     /nowhere/libjemalloc.so.2
7ffc00000000-7ffc00021000 rw-p 00000000 00:00 0     [stack]
"""

HEAPTRACK = b"""v 10400 3
X ./app --fast
I 1000 5e26b9
s 8 /srv/app
s 4 main
s 5 app.c
s 4 load
s 5 parse
i 401030 1 2 3 1e
i 401020 1 4 3 a 5 3 14
i 401040 1
t 1 0
t 2 1
t 3 1
a 10 3
a 64 2
+ 0
+ 1
c a
R 10
+ 1
- 1
c 14
R 11

# strings: 5
# ips: 3
"""


def massif_snapshot(number, time, heap, tree="", extra=8, stacks=0, kind="detailed"):
    return (f"#-----------\nsnapshot={number}\n#-----------\ntime={time}\nmem_heap_B={heap}\n"
            f"mem_heap_extra_B={extra}\nmem_stacks_B={stacks}\nheap_tree={kind if tree else 'empty'}\n"
            + tree).encode()


MASSIF_HEADER = b"desc: (none)\ncmd: ./app --fast\ntime_unit: ms\n"
MASSIF_SNAPSHOTS = [
    massif_snapshot(0, 0, 0),
    massif_snapshot(1, 5, 1000, kind="peak", tree="""\
n3: 1000 (heap allocation functions) malloc/new/new[], --alloc-fns, etc.
 n1: 700 0x401020: load(int) (app.c:10)
  n0: 600 0x401030: main (app.c:30)
 n0: 290 0x401040: ??? (in /srv/app (old)/app)
 n0: 10 in 2 places, all below massif's threshold (1.00%)
"""),
    massif_snapshot(2, 7, 500),
    massif_snapshot(3, 9, 400),
]
MASSIF = MASSIF_HEADER + b"".join(MASSIF_SNAPSHOTS)

DHAT = b"""{"dhatFileVersion":2,"mode":"heap","verb":"Allocated","bklt":true,"bkacc":true,"tu":"instrs",
"cmd":"./app --fast","pid":7,"te":900,"tg":400,"pps":[
{"tb":300,"tbk":3,"tl":50,"mb":200,"mbk":2,"gb":100,"gbk":1,"eb":200,"ebk":2,"rb":5,"wb":6,"acc":[-100,0],
"fs":[1,2,3]},
{"tb":1000,"tbk":1,"tl":9,"mb":1000,"mbk":1,"gb":1000,"gbk":1,"eb":0,"ebk":0,"rb":0,"wb":0,"fs":[1,3]}],
"ftbl":["[root]","0x48417B4: malloc (in /lib/vgpreload_dhat-amd64-linux.so)","0x401020: load (app.c:10)",
"0x401030: main (app.c:30)"]}"""

# By the name of its fuzz target.
SAMPLES = {"v8_profile": V8_PROFILE, "jemalloc": JEMALLOC, "heaptrack": HEAPTRACK, "massif": MASSIF,
           "dhat": DHAT}
