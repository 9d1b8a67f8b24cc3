package testloom.worker;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.ExecutableType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import testloom.worker.Catalogue.Callable;

/** Turns constructors, methods and fields into callables. Each method gives a number, or null for no callable. */
final class Members {
    private final Mirrors mirrors;
    private final Catalogue catalogue;
    private final Map<TypeElement, List<Element>> members = new HashMap<>();

    Members(Mirrors mirrors, Catalogue catalogue) {
        this.mirrors = mirrors;
        this.catalogue = catalogue;
    }

    static boolean isStatic(Element member) {
        return member.getModifiers().contains(Modifier.STATIC);
    }

    /** Those that a test can use, with the inherited ones, in an order that does not depend on the compiler's. */
    List<Element> of(TypeElement type) {
        return members.computeIfAbsent(type, absent -> {
            List<Element> all = new ArrayList<>(mirrors.elements.getAllMembers(type));
            all.removeIf(it -> !mirrors.isVisible(it));
            all.sort(java.util.Comparator
                    .comparing((Element it) -> it instanceof ExecutableElement call ? call.getParameters().size() : 0)
                    .thenComparing(Element::toString));
            return all;
        });
    }

    boolean isSubjects(Element member) {
        String owner = mirrors.elements.getBinaryName((TypeElement) member.getEnclosingElement()).toString();
        return owner.equals(catalogue.subject) || owner.startsWith(catalogue.subject + "$");
    }

    /** With its own type variables chosen so that the result fits {@code wanted}, if that is not null. */
    Integer call(DeclaredType owner, ExecutableElement member, TypeMirror wanted, String role) {
        ExecutableType type = (ExecutableType) mirrors.types.asMemberOf(owner, member);
        Map<Element, TypeMirror> given = new HashMap<>();
        if (wanted != null) {
            mirrors.unify(type.getReturnType(), mirrors.ground(wanted), given);
        }
        Map<Element, TypeMirror> bound = mirrors.complete(member.getTypeParameters(), given);
        List<TypeMirror> parameters = type.getParameterTypes().stream().map(it -> mirrors.replace(it, bound)).toList();
        TypeMirror result = member.getKind() == ElementKind.CONSTRUCTOR ? owner : mirrors.replace(type.getReturnType(), bound);
        return wanted == null || mirrors.fits(result, wanted) ? call(owner, member, parameters, result, role) : null;
    }

    Integer call(TypeMirror owner, ExecutableElement member, List<TypeMirror> given, TypeMirror result, String role) {
        TypeElement declaring = (TypeElement) member.getEnclosingElement();
        TypeElement type = Mirrors.elementOf(owner) != null ? Mirrors.elementOf(owner) : declaring;
        boolean isNew = member.getKind() == ElementKind.CONSTRUCTOR;
        TypeMirror receiver = isNew ? ((DeclaredType) owner).getEnclosingType() : isStatic(member) ? null : owner;
        Callable callable = named(isNew ? type : member, role);
        callable.receiver = receiver != null && receiver.getKind() != TypeKind.NONE;
        List<TypeMirror> parameters = new ArrayList<>(given);
        member.getParameters().forEach(it -> callable.names.add(it.getSimpleName().toString().replaceAll("^arg\\d+$", "")));
        if (callable.receiver) {
            parameters.add(0, receiver);
            callable.names.add(0, "");
        }
        String diamond = isNew && !Mirrors.arguments(owner).isEmpty() ? "<>" : "";
        String head = isNew && callable.receiver ? Catalogue.hole(0) + ".new " + type.getSimpleName() + diamond
                : isNew ? "new " + mirrors.spell(type) + diamond
                : (callable.receiver ? Catalogue.hole(0) : mirrors.spell(type)) + "." + member.getSimpleName();
        callable.template = head + holes(callable.receiver ? 1 : 0, parameters.size());
        callable.nests = member.getTypeParameters().isEmpty() && diamond.isEmpty();
        callable.overloaded = member.isVarArgs() || !member.getTypeParameters().isEmpty() || of(type).stream()
                .anyMatch(it -> it instanceof ExecutableElement other && !other.equals(member)
                        && other.getSimpleName().equals(member.getSimpleName())
                        && (other.isVarArgs() || other.getParameters().size() == given.size()));
        callable.raises = raises(member);
        if (isSubjects(member)) {
            callable.role = role.equals("observer") ? role : "target";
            callable.unit = member.getParameters().stream().map(it -> mirrors.runtimeName(it.asType())).collect(
                    Collectors.joining(",", mirrors.runtimeName(declaring.asType()) + "." + member.getSimpleName() + "(", ")"));
        }
        return catalogue.add(callable, parameters, result.getKind() == TypeKind.VOID ? null : result);
    }

    static String holes(int from, int to) {
        return IntStream.range(from, to).mapToObj(Catalogue::hole).collect(Collectors.joining(", ", "(", ")"));
    }

    /** What a test that calls it has to declare. */
    String raises(ExecutableElement member) {
        String raises = null;
        for (TypeMirror thrown : member.getThrownTypes()) {
            if (!is(thrown, "Exception") && !is(thrown, "Error")) {
                return "Throwable";
            }
            raises = is(thrown, "RuntimeException") || is(thrown, "Error") ? raises : "Exception";
        }
        return raises;
    }

    private boolean is(TypeMirror type, String kind) {
        return mirrors.fits(mirrors.types.erasure(type), mirrors.type("java.lang." + kind));
    }

    Integer read(DeclaredType owner, VariableElement field, String role) {
        Callable callable = named(field, role);
        callable.receiver = !isStatic(field);
        callable.nests = true;
        callable.template = (callable.receiver ? Catalogue.hole(0) : mirrors.spell(Mirrors.elementOf(owner))) + "." + field;
        return catalogue.add(callable, callable.receiver ? List.of(owner) : List.of(), typeOf(owner, field));
    }

    Integer write(DeclaredType owner, VariableElement field) {
        Callable callable = named(field, "modifier");
        callable.receiver = !isStatic(field);
        String holder = callable.receiver ? Catalogue.hole(0) : mirrors.spell(Mirrors.elementOf(owner));
        callable.template = holder + "." + field + " = " + Catalogue.hole(callable.receiver ? 1 : 0);
        TypeMirror type = typeOf(owner, field);
        return catalogue.add(callable, callable.receiver ? List.of(owner, type) : List.of(type), null);
    }

    TypeMirror typeOf(DeclaredType owner, VariableElement field) {
        return mirrors.replace(mirrors.types.asMemberOf(owner, field), Map.of());
    }

    Integer literal(TypeMirror type) {
        TypeMirror erased = mirrors.types.erasure(type);
        if (!mirrors.isVisible(erased)) {
            return null;
        }
        Callable callable = expression(mirrors.spell(erased) + ".class", "type", "maker");
        callable.nests = true;
        TypeMirror boxed = erased.getKind().isPrimitive()
                ? mirrors.types.boxedClass(mirrors.types.getPrimitiveType(erased.getKind())).asType() : erased;
        return catalogue.add(callable, List.of(), mirrors.type("java.lang.Class", boxed));
    }

    static Callable named(Element element, String role) {
        Callable callable = expression(null, element.getSimpleName().toString(), role);
        callable.hidable = element.getKind().isField() || !element.getModifiers().contains(Modifier.PUBLIC);
        return callable;
    }

    static Callable expression(String template, String name, String role) {
        Callable callable = new Callable();
        callable.template = template;
        callable.name = name;
        callable.role = role;
        return callable;
    }
}
