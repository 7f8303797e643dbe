from graphlib import TopologicalSorter

import grimp


def test_no_module_imports_itself_by_any_road():
    packages = ("literature", "miner", "mir_web", "ontology")
    graph = grimp.build_graph(*packages, exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert set(TopologicalSorter(imports).static_order()) == graph.modules  # raises on a cycle
