//! The sample projects, built into the program so that there is always something to mine.

pub const NAME: &str = "lending-library";

macro_rules! embedded {
    ($folder:literal: $($path:literal,)*) => {
        &[$(($path, include_str!(concat!("../../../assets/", $folder, "/", $path))),)*]
    };
}

/// The Java files of `assets/sample`, each with its path in the project.
pub const FILES: &[(&str, &str)] = embedded!["sample":
    "src/main/java/lend/Book.java",
    "src/main/java/lend/DailyFine.java",
    "src/main/java/lend/FinePolicy.java",
    "src/main/java/lend/Isbn.java",
    "src/main/java/lend/Library.java",
    "src/main/java/lend/Loan.java",
    "src/main/java/lend/Member.java",
    "src/main/java/lend/Shelf.java",
    "src/test/java/lend/BookTest.java",
    "src/test/java/lend/DailyFineTest.java",
    "src/test/java/lend/IsbnTest.java",
    "src/test/java/lend/LibraryTest.java",
    "src/test/java/lend/LoanTest.java",
    "src/test/java/lend/MemberTest.java",
    "src/test/java/lend/ShelfTest.java",
    "src/test/java/lend/Stock.java",
];

/// The production code of `assets/structures`: the subjects of the ability study.
pub const STRUCTURES: &[(&str, &str)] = embedded!["structures":
    "src/main/java/structures/BinaryTree.java",
    "src/main/java/structures/BinomialHeap.java",
    "src/main/java/structures/Dag.java",
    "src/main/java/structures/DisjointSet.java",
    "src/main/java/structures/DoublyLinkedList.java",
    "src/main/java/structures/FibonacciHeap.java",
    "src/main/java/structures/HeapArray.java",
    "src/main/java/structures/RedBlackTree.java",
    "src/main/java/structures/SearchTree.java",
    "src/main/java/structures/SinglyLinkedList.java",
    "src/main/java/structures/SortedList.java",
];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::mining::discover;
    use std::path::Path;

    #[test]
    fn every_java_file_of_the_folder_is_embedded() {
        for (files, folder, within) in [(FILES, "assets/sample", ""), (STRUCTURES, "assets/structures", "src/main")] {
            let found = discover::java_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
            let on_disk: Vec<_> = found.into_iter().map(|(path, _)| path).filter(|it| it.starts_with(within)).collect();
            assert_eq!(files.iter().map(|(path, _)| *path).collect::<Vec<_>>(), on_disk);
        }
    }
}
