package testloom.worker;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.ExecutableType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;
import testloom.worker.Catalogue.Callable;

/** Lambdas and anonymous classes for an abstract type. Their methods give values that the search chooses. */
final class Stubs {
    private static final int MOST_METHODS = 12;
    private static final int MOST_CONSTRUCTORS = 3;

    private final Mirrors mirrors;
    private final Catalogue catalogue;
    private final Members members;

    Stubs(Mirrors mirrors, Catalogue catalogue, Members members) {
        this.mirrors = mirrors;
        this.catalogue = catalogue;
        this.members = members;
    }

    void add(DeclaredType type) {
        TypeElement element = Mirrors.elementOf(type);
        List<ExecutableElement> all = ElementFilter.methodsIn(mirrors.elements.getAllMembers(element));
        List<ExecutableElement> open = new ArrayList<>(all);
        open.removeIf(method -> !method.getModifiers().contains(Modifier.ABSTRACT) || isObjects(element, method)
                || all.stream().anyMatch(other -> mirrors.elements.overrides(other, method, element)));
        open.sort(java.util.Comparator.comparing(Object::toString));
        if (mirrors.elements.isFunctionalInterface(element) && !open.isEmpty()) {
            lambdas(type, open.get(0));
        } else if (open.size() <= MOST_METHODS && element.getKind().isInterface()) {
            anonymous(type, null, open);
        } else if (open.size() <= MOST_METHODS) {
            ElementFilter.constructorsIn(element.getEnclosedElements()).stream()
                    .filter(it -> mirrors.isVisible(it) || it.getModifiers().contains(Modifier.PROTECTED))
                    .limit(MOST_CONSTRUCTORS)
                    .forEach(constructor -> anonymous(type, constructor, open));
        }
    }

    private static boolean isObjects(TypeElement owner, ExecutableElement method) {
        return owner.getKind().isInterface()
                && method.toString().matches("equals\\(java.lang.Object\\)|hashCode\\(\\)|toString\\(\\)");
    }

    private List<TypeMirror> parameters(DeclaredType owner, ExecutableElement method) {
        ExecutableType type = (ExecutableType) mirrors.types.asMemberOf(owner, method);
        return type.getParameterTypes().stream().map(it -> mirrors.replace(it, Map.of())).toList();
    }

    private TypeMirror result(DeclaredType owner, ExecutableElement method) {
        return mirrors.replace(((ExecutableType) mirrors.types.asMemberOf(owner, method)).getReturnType(), Map.of());
    }

    private static String letter(int number) {
        return String.valueOf((char) ('a' + number));
    }

    private void lambdas(DeclaredType type, ExecutableElement method) {
        List<TypeMirror> taken = parameters(type, method);
        TypeMirror result = result(type, method);
        String head = (taken.size() == 1 ? "a"
                : IntStream.range(0, taken.size()).mapToObj(Stubs::letter).collect(Collectors.joining(", ", "(", ")"))) + " -> ";
        if (result.getKind() == TypeKind.VOID) {
            lambda(type, head + "{}", List.of());
            return;
        }
        lambda(type, head + Catalogue.hole(0), List.of(result));
        if (!taken.isEmpty() && mirrors.fits(taken.get(0), result)) {
            lambda(type, head + "a", List.of());
        }
        if (!taken.isEmpty() && result.getKind() == TypeKind.BOOLEAN) {
            String objects = mirrors.spell(mirrors.element("java.util.Objects"));
            lambda(type, head + objects + ".equals(a, " + Catalogue.hole(0) + ")", taken.subList(0, 1));
        }
    }

    private void lambda(DeclaredType type, String template, List<TypeMirror> parameters) {
        Callable callable = Members.named(type.asElement(), "maker");
        callable.template = template;
        catalogue.add(callable, parameters, type);
    }

    private void anonymous(DeclaredType type, ExecutableElement constructor, List<ExecutableElement> open) {
        List<TypeMirror> given = new ArrayList<>(constructor == null ? List.of() : parameters(type, constructor));
        StringBuilder text = new StringBuilder("new " + mirrors.spell(type) + Members.holes(0, given.size()) + " {");
        for (ExecutableElement method : open) {
            List<TypeMirror> taken = parameters(type, method);
            TypeMirror result = result(type, method);
            String list = IntStream.range(0, taken.size())
                    .mapToObj(at -> mirrors.spell(taken.get(at)) + " " + letter(at))
                    .collect(Collectors.joining(", "));
            text.append("\n    @Override public %s %s(%s) ".formatted(mirrors.spell(result), method.getSimpleName(), list));
            if (result.getKind() == TypeKind.VOID) {
                text.append("{}");
            } else {
                text.append("{ return ").append(Catalogue.hole(given.size())).append("; }");
                given.add(result);
            }
        }
        Callable callable = Members.named(type.asElement(), "maker");
        callable.template = text + (open.isEmpty() ? "}" : "\n}");
        callable.overloaded = constructor != null && !constructor.getParameters().isEmpty();
        callable.raises = constructor == null ? null : members.raises(constructor);
        catalogue.add(callable, given, type);
    }
}
