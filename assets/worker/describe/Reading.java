package testloom.worker;

import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.BlockTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.ExpressionStatementTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewArrayTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TryTree;
import com.sun.source.tree.TypeCastTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.TreeScanner;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.ExecutableType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.tools.Diagnostic;

/**
 * Turns a model's tests into statements that a search can change: nested expressions are flattened, what does not
 * compile is left out, a callable that is new is added, and the rest is kept uninterpreted.
 */
final class Reading {
    /** A call if it has a callable, a literal if it has a value, a collection if it has inputs, and otherwise null. */
    record Statement(Integer type, Integer callable, String value, List<Integer> inputs) {}

    /** With {@code error}, the reason is the compiler's. */
    record Dropped(String code, String reason, boolean error) {}

    record Result(List<List<Statement>> tests, List<Dropped> dropped, Catalogue.Addition addition) {}

    private static final class Unreadable extends Exception {
        private static final long serialVersionUID = 1;

        Unreadable(String why) {
            super(why);
        }
    }

    private final Quoting code;
    private final Mirrors mirrors;
    private final Catalogue catalogue;
    private final Members members;
    private final List<Diagnostic<?>> errors;
    private final boolean keepsUninterpreted;
    private final List<Dropped> dropped = new ArrayList<>();
    private final Map<Element, Integer> variables = new HashMap<>();
    private List<Statement> test;

    Reading(Quoting code, Catalogue catalogue, List<Diagnostic<?>> errors, Describer.Draft draft) {
        this.code = code;
        this.catalogue = catalogue;
        this.errors = errors;
        mirrors = code.mirrors;
        members = new Members(mirrors, catalogue);
        keepsUninterpreted = draft.uninterpreted();
    }

    Result read(Supplier<Catalogue.Addition> addition) {
        List<List<Statement>> tests = new ArrayList<>();
        for (Tree member : ((ClassTree) code.unit.getTypeDecls().get(0)).getMembers()) {
            if (member instanceof MethodTree method && method.getName().toString().startsWith("test$")) {
                test = new ArrayList<>();
                statement(method.getBody());
                tests.add(test);
            }
        }
        return new Result(tests, dropped, addition.get());
    }

    private Diagnostic<?> errorIn(Tree tree) {
        return errors.stream().filter(it -> it.getPosition() >= code.start(tree) && it.getPosition() < code.end(tree))
                .findFirst().orElse(null);
    }

    private void statement(Tree tree) {
        if (tree instanceof BlockTree block) {
            block.getStatements().forEach(this::statement);
        } else if (tree instanceof TryTree attempt) {
            attempt.getResources().forEach(this::statement);
            statement(attempt.getBlock());
        } else if (errorIn(tree) != null) {
            dropped.add(new Dropped(code.text(tree), errorIn(tree).getMessage(Locale.ROOT), true));
            salvage(tree);
        } else {
            try {
                sound(tree instanceof ExpressionStatementTree it ? it.getExpression() : tree);
            } catch (Unreadable why) {
                dropped.add(new Dropped(code.text(tree), why.getMessage(), false));
            }
        }
    }

    private void sound(Tree tree) throws Unreadable {
        if (tree instanceof VariableTree variable) {
            if (variable.getInitializer() != null) {
                variables.put(code.element(tree), value(variable.getInitializer(), code.type(tree)));
            }
        } else if (tree instanceof AssignmentTree it && it.getVariable() instanceof IdentifierTree name
                && code.element(name).getKind() == ElementKind.LOCAL_VARIABLE) {
            variables.put(code.element(name), value(it.getExpression(), code.type(name)));
        } else if (Quoting.isRemark(tree)) {
            salvage(tree);
        } else if (tree instanceof MethodInvocationTree || tree instanceof NewClassTree) {
            value((ExpressionTree) tree, null);
        } else if (tree.getKind() != Tree.Kind.EMPTY_STATEMENT && tree.getKind() != Tree.Kind.RETURN) {
            uninterpreted(tree, null);
        }
    }

    /** Keeps the largest sound calls inside an assertion, or inside a statement that does not compile. */
    private void salvage(Tree whole) {
        new TreeScanner<Void, Void>() {
            @Override
            public Void scan(Tree tree, Void nothing) {
                if (tree instanceof LambdaExpressionTree lambda && lambda.getParameters().isEmpty()) {
                    statement(lambda.getBody());
                    return null;
                }
                boolean isCall = tree instanceof MethodInvocationTree || tree instanceof NewClassTree;
                if (!isCall || Quoting.isRemark(tree) || errorIn(tree) != null) {
                    return super.scan(tree, nothing);
                }
                try {
                    int made = value((ExpressionTree) tree, null);
                    // The declared type is often all that is wrong.
                    if (whole instanceof VariableTree variable && variable.getInitializer() == tree) {
                        variables.put(code.element(whole), made);
                    }
                    return null;
                } catch (Unreadable unsound) {
                    return super.scan(tree, nothing);
                }
            }
        }.scan(whole, null);
    }

    /** Adds what makes the value, and gives the place of the last of it. */
    private int value(ExpressionTree tree, TypeMirror wanted) throws Unreadable {
        if (tree instanceof ParenthesizedTree inner) {
            return value(inner.getExpression(), wanted);
        }
        if (tree instanceof LiteralTree literal) {
            return literal(literal.getValue(), code.type(tree), wanted);
        }
        if (tree instanceof TypeCastTree cast && cast.getExpression() instanceof LiteralTree literal) {
            return fit(literal(literal.getValue(), code.type(literal), code.type(tree)), wanted);
        }
        return fit(compound(tree), wanted);
    }

    private int compound(ExpressionTree tree) throws Unreadable {
        Element element = code.element(tree);
        TypeMirror type = code.type(tree);
        if (type == null || type.getKind() == TypeKind.ERROR) {
            throw new Unreadable("it uses a statement that was left out");
        } else if (tree instanceof IdentifierTree && element.getKind() == ElementKind.LOCAL_VARIABLE) {
            return variable(element);
        } else if (tree instanceof MethodInvocationTree call && element instanceof ExecutableElement method
                && code.exactType(call.getMethodSelect()) instanceof ExecutableType signature) {
            ExpressionTree owner = !Members.isStatic(method) && call.getMethodSelect() instanceof MemberSelectTree it
                    ? it.getExpression() : null;
            TypeMirror holder = owner != null ? code.type(owner) : mirrors.types.erasure(method.getEnclosingElement().asType());
            if (owner == null && !Members.isStatic(method)) {
                throw new Unreadable("it calls a method of the test's class");
            }
            return call(holder, owner, method, signature, call.getArguments(), type);
        } else if (tree instanceof NewClassTree it && it.getClassBody() == null && it.getEnclosingExpression() == null
                && element instanceof ExecutableElement constructor) {
            ExecutableType signature = (ExecutableType) mirrors.types.asMemberOf((DeclaredType) type, constructor);
            return call(type, null, constructor, signature, it.getArguments(), type);
        } else if (tree instanceof NewArrayTree array && array.getInitializers() != null) {
            return items((ArrayType) type, array.getInitializers());
        } else if (tree instanceof MemberSelectTree select && select.getIdentifier().contentEquals("class")) {
            return add(members.literal(code.type(select.getExpression())), List.of());
        } else if (element instanceof VariableElement field && Members.isStatic(field)) {
            DeclaredType owner = mirrors.instance((TypeElement) field.getEnclosingElement(), null);
            return add(members.read(owner, field, "maker"), List.of());
        }
        return uninterpreted(tree, type);
    }

    private int variable(Element element) throws Unreadable {
        if (!variables.containsKey(element)) {
            throw new Unreadable("it uses " + element + ", which was left out");
        }
        return variables.get(element);
    }

    private int call(TypeMirror owner, ExpressionTree receiver, ExecutableElement member, ExecutableType signature,
            List<? extends ExpressionTree> arguments, TypeMirror result) throws Unreadable {
        List<TypeMirror> parameters = signature.getParameterTypes().stream().map(it -> mirrors.replace(it, Map.of())).toList();
        List<Integer> inputs = new ArrayList<>();
        if (receiver != null) {
            inputs.add(value(receiver, owner));
        }
        for (int at = 0; at < parameters.size(); at++) {
            boolean isSpread = member.isVarArgs() && at == parameters.size() - 1 && (arguments.size() != parameters.size()
                    || !mirrors.types.isAssignable(code.exactType(arguments.get(at)), parameters.get(at)));
            inputs.add(isSpread ? items((ArrayType) parameters.get(at), arguments.subList(at, arguments.size()))
                    : value(arguments.get(at), parameters.get(at)));
        }
        boolean changes = receiver != null && (result.getKind() == TypeKind.VOID || result.getKind().isPrimitive());
        return add(members.call(owner, member, parameters, result, changes ? "modifier" : "maker"), inputs);
    }

    private int items(ArrayType type, List<? extends ExpressionTree> items) throws Unreadable {
        List<Integer> inputs = new ArrayList<>();
        for (ExpressionTree item : items) {
            inputs.add(value(item, type.getComponentType()));
        }
        return add(new Statement(number(type), null, null, inputs));
    }

    private int number(TypeMirror type) throws Unreadable {
        if (type == null || !mirrors.isVisible(type)) {
            throw new Unreadable("a test cannot name its type");
        }
        return catalogue.type(type);
    }

    /** A number takes the type that it is given to. */
    private int literal(Object value, TypeMirror own, TypeMirror wanted) throws Unreadable {
        if (value == null) {
            return add(new Statement(number(wanted), null, null, null));
        }
        boolean adapts = wanted != null && !Catalogue.shapeOf(mirrors.runtimeName(wanted)).equals("object");
        TypeMirror type = adapts ? wanted
                : own.getKind().isPrimitive() ? mirrors.types.boxedClass(mirrors.types.getPrimitiveType(own.getKind())).asType() : own;
        String text = value instanceof Character letter ? String.valueOf((int) letter) : value.toString();
        return add(new Statement(number(type), null, text, null));
    }

    /** Adds a cast where Java would widen or box. */
    private int fit(int place, TypeMirror wanted) throws Unreadable {
        Statement made = test.get(place);
        if (wanted == null || made.type() != null && mirrors.fits(catalogue.mirror(made.type()), wanted)) {
            return place;
        }
        if (made.type() == null) {
            throw new Unreadable("it uses the result of a method that has none");
        }
        Catalogue.Callable cast = Members.expression("(" + mirrors.spell(wanted) + ") " + Catalogue.hole(0), "value", "uninterpreted");
        return add(catalogue.add(cast, List.of(catalogue.mirror(made.type())), wanted), List.of(place));
    }

    private int uninterpreted(Tree tree, TypeMirror result) throws Unreadable {
        Quoting.Quote quote = keepsUninterpreted ? code.quote(tree) : null;
        if (quote == null) {
            throw new Unreadable(keepsUninterpreted ? "it changes a variable" : "uninterpreted statements are turned off");
        }
        List<TypeMirror> parameters = quote.variables().stream().map(it -> mirrors.replace(it.asType(), Map.of())).toList();
        List<Integer> inputs = new ArrayList<>();
        for (Element variable : quote.variables()) {
            inputs.add(fit(variable(variable), parameters.get(inputs.size())));
        }
        Catalogue.Callable callable = Members.expression(quote.template(), "value", "uninterpreted");
        callable.block = !(tree instanceof ExpressionTree);
        callable.raises = "Exception";
        return add(catalogue.add(callable, parameters, result), inputs);
    }

    private int add(Integer callable, List<Integer> inputs) throws Unreadable {
        if (callable == null) {
            throw new Unreadable("a test cannot name its types");
        }
        return add(new Statement(catalogue.callable(callable).result, callable, null, inputs));
    }

    private int add(Statement statement) {
        test.add(statement);
        return test.size() - 1;
    }
}
