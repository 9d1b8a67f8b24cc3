package testloom.worker;

import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.CompoundAssignmentTree;
import com.sun.source.tree.ExpressionStatementTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreeScanner;
import com.sun.source.util.Trees;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeMirror;

/** What the compiler found in a model's code, and pieces of that code as templates. */
final class Quoting {
    /** Each hole stands for a variable that is declared outside. */
    record Quote(String template, List<Element> variables) {}

    private record Edit(int end, String text) {}

    final Mirrors mirrors;
    final CompilationUnitTree unit;
    private final Trees trees;
    private final String source;
    private final Map<Tree, TreePath> paths = new IdentityHashMap<>();

    Quoting(JavacTask task, CompilationUnitTree unit, String source, Mirrors mirrors) {
        this.unit = unit;
        this.source = source;
        this.mirrors = mirrors;
        trees = Trees.instance(task);
        new TreeScanner<Void, TreePath>() {
            @Override
            public Void scan(Tree tree, TreePath parent) {
                return tree == null ? null : super.scan(tree, paths.computeIfAbsent(tree, it -> new TreePath(parent, it)));
            }
        }.scan(unit.getTypeDecls(), new TreePath(unit));
    }

    Element element(Tree tree) {
        return trees.getElement(paths.get(tree));
    }

    TypeMirror exactType(Tree tree) {
        return trees.getTypeMirror(paths.get(tree));
    }

    /** As a declaration could spell it, or null. */
    TypeMirror type(Tree tree) {
        return exactType(tree) == null ? null : mirrors.replace(exactType(tree), Map.of());
    }

    int start(Tree tree) {
        return (int) trees.getSourcePositions().getStartPosition(unit, tree);
    }

    int end(Tree tree) {
        return (int) trees.getSourcePositions().getEndPosition(unit, tree);
    }

    String text(Tree tree) {
        return end(tree) < start(tree) ? tree.toString() : source.substring(start(tree), end(tree));
    }

    /** An assertion, or a call that only prints. What its arguments call is all that a search wants of it. */
    static boolean isRemark(Tree tree) {
        return tree instanceof MethodInvocationTree call && call.getMethodSelect().toString()
                .matches("([\\w.]*Assert\\w*\\.)?(assert\\w*|fail)|System\\.(out|err)\\.print\\w*");
    }

    /** Null if it assigns to a variable outside, which a hole cannot pass on. */
    Quote quote(Tree whole) {
        TreeMap<Integer, Edit> edits = new TreeMap<>();
        List<Element> variables = new ArrayList<>();
        Set<Element> inner = new HashSet<>();
        Set<Element> assigned = new HashSet<>();
        new TreeScanner<Void, Void>() {
            @Override
            public Void scan(Tree tree, Void nothing) {
                if (tree instanceof VariableTree) {
                    inner.add(element(tree));
                } else if (tree instanceof AssignmentTree it) {
                    assigned.add(element(it.getVariable()));
                } else if (tree instanceof CompoundAssignmentTree it) {
                    assigned.add(element(it.getVariable()));
                } else if (tree instanceof ExpressionStatementTree it && isRemark(it.getExpression())) {
                    List<? extends ExpressionTree> arguments = ((MethodInvocationTree) it.getExpression()).getArguments();
                    Tree call = arguments.stream().filter(MethodInvocationTree.class::isInstance).reduce((a, b) -> b).orElse(null);
                    edits.put(start(tree), new Edit(call == null ? end(tree) : start(call), call == null ? ";" : ""));
                    if (call != null) {
                        edits.put(end(call), new Edit(end(tree), ";"));
                    }
                    return scan(call, nothing);
                } else if (tree instanceof IdentifierTree && end(tree) > start(tree) && element(tree) != null) {
                    String text = inner.contains(element(tree)) ? null : name(element(tree), variables);
                    if (text != null) {
                        edits.put(start(tree), new Edit(end(tree), text));
                    }
                }
                return super.scan(tree, nothing);
            }
        }.scan(whole, null);
        if (variables.stream().anyMatch(assigned::contains)) {
            return null;
        }
        StringBuilder template = new StringBuilder();
        int at = start(whole);
        for (Map.Entry<Integer, Edit> edit : edits.entrySet()) {
            if (edit.getKey() >= at) {
                template.append(source, at, edit.getKey()).append(edit.getValue().text());
                at = edit.getValue().end();
            }
        }
        return new Quote(template.append(source, at, end(whole)).toString(), variables);
    }

    /** A name that needs no import, or null if it is one already. */
    private String name(Element element, List<Element> variables) {
        if (element.getKind() == ElementKind.LOCAL_VARIABLE) {
            if (!variables.contains(element)) {
                variables.add(element);
            }
            return Catalogue.hole(variables.indexOf(element));
        }
        if (element instanceof TypeElement type) {
            return mirrors.spell(type);
        }
        // A label of a switch is a bare constant.
        return Members.isStatic(element) && element.getKind() != ElementKind.ENUM_CONSTANT
                && element.getEnclosingElement() instanceof TypeElement owner
                ? mirrors.spell(owner) + "." + element.getSimpleName() : null;
    }
}
