"""The names of Rust and Go functions, and which of them count as allocators."""
import json
import subprocess

from support import ShellTest
from support.reporting import pick

SHOP = """
use std::collections::{BTreeSet, HashMap};
fn keep<T>(value: T) { std::mem::forget(std::hint::black_box(value)) }
struct Cache<T>(HashMap<u32, T>);
impl<T: Default> Cache<T> { fn fill(&mut self) { for i in 0..9000 { self.0.insert(i, T::default()); } } }
fn index() { keep((0..2000).collect::<BTreeSet<u64>>()) }
fn describe() { keep(format!("{:05000}", 1)); keep("text".to_owned()) }
fn main() { let mut cache = Cache::<u64>(HashMap::new()); cache.fill(); keep(cache); index(); describe() }
"""


class Names(ShellTest):
    def top(self, name, *flags):
        return json.loads(self.heapsql("top", name, "--format", "json", *flags).stdout)["heaps"][0]["rows"]

    def top_of_stacks(self, stacks, *flags):
        lines = [f"{stack} {len(stacks) - place}\n" for place, stack in enumerate(stacks)]
        (self.folder / "stacks.folded").write_text("".join(lines))
        return self.top("stacks.folded", *flags)

    def test_a_rust_program_has_its_own_bytes_and_keeps_its_fingerprints(self):
        (self.folder / "shop.rs").write_text(SHOP)
        for flags, fill in [([], "shop::Cache<T>::fill"),
                            (["-g", "-Csymbol-mangling-version=v0"], "<shop::Cache<u64>>::fill")]:
            fingerprints = []
            for version in "12":
                subprocess.check_call(["rustc", *flags, f"-Cmetadata={version}", "shop.rs"], cwd=self.folder)
                done = self.heapsql("record", "-o", "shop.pftrace", "--interval", "1", "--", "./shop")
                self.assertEqual(done.returncode, 0, done.stderr)
                first, *others = pick(self.top("shop.pftrace")[:3], "name")
                self.assertIn(first, [fill, "<shop::Cache<u64>>::fill"])  # The default scheme varies.
                self.assertEqual(others, ["shop::index", "shop::describe"])
                fingerprints.append(pick(self.top("shop.pftrace", "--by", "stack")[:3], "fingerprint"))
            self.assertEqual(*fingerprints)
            self.assertEqual(self.top("shop.pftrace", "--by", "class")[0]["name"], "shop::Cache")

    def test_hashes_that_other_tools_left_are_dropped(self):
        rows = self.top_of_stacks([
            "main;_$LT$shop..Row$u20$as$u20$core..clone..Clone$GT$::clone::h0123456789abcdef (.llvm.7)",
            "main;<shop::Cache<T> as shop::Fill>::fill::h0123456789abcdef",
            "main;shop[5a3b9c0d1e2f4a67]::load::<std[1a3b9c0d1e2f4a6]::fs::File>",
            "main;table[12]::get",
        ])
        self.assertEqual(pick(rows, "name"), [
            "<shop::Row as core::clone::Clone>::clone", "<shop::Cache<T> as shop::Fill>::fill",
            "shop::load::<std::fs::File>", "table[12]::get"])

    def test_the_jemalloc_of_a_rust_program_is_an_allocator(self):
        stack = ("shop::load;<tikv_jemallocator::Jemalloc as core::alloc::global::GlobalAlloc>::alloc;"
                 "_rjem_je_malloc_default;imalloc_body;_rjem_je_prof_tctx_create;prof_backtrace_impl")
        self.assertEqual(pick(self.top_of_stacks([stack]), "name"), ["shop::load"])

    def test_cpp_in_namespaces_like_those_of_rust_is_no_allocator(self):
        names = ["core::fmt::render(int)", "core::Engine::load", "std::thread::_M_start_thread"]
        self.assertEqual(pick(self.top_of_stacks([f"main;{name}" for name in names]), "name"), names)

    def test_go_functions_have_their_package_and_type(self):
        for name, package, owner in [
            ("net/http.(*conn).serve", "net/http", "net/http.(*conn)"),
            ("main.(*Tree[...]).Add", "main", "main.(*Tree[...])"),
            ("main.box.fill", "main", "main.box"),
            ("sort.sorted.func1", "sort", "sort.sorted"),
            ("example.com/shop.Map[go.shape.int]", "example.com/shop", "example.com/shop"),
        ]:
            self.assertEqual(pick(self.top_of_stacks([name], "--by", "package")[:2], "name"), [package, name])
            self.assertEqual(pick(self.top_of_stacks([name], "--by", "class"), "name"), [owner])

    def test_a_go_method_keeps_its_whole_name_as_a_caller(self):
        self.write("stacks.folded", b"main.(*Cache).Put;bytes.growSlice 5\n")
        self.assertIn("<- main.(*Cache).Put\n", self.output("top", "stacks.folded", "--by", "package"))
